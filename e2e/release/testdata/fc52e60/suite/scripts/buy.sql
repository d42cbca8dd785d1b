\dataset items ../data/items.csv
\pick items
\set id random(1, 100 * :scale)
\set amount random(1, :most)
BEGIN;
INSERT INTO orders (customer, amount, item) VALUES (:id, :amount, :'item');
UPDATE customers SET spent = spent + :amount WHERE id = :id;
COMMIT;
