\set id random(1, 100 * :scale)
SELECT email, amount FROM customers JOIN orders ON customer = customers.id WHERE customers.id = :id;
