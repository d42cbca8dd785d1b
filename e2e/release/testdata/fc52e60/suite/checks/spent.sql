-- a customer has spent the sum of their orders
SELECT id, spent FROM customers WHERE spent <> (SELECT sum(amount) FROM orders WHERE customer = customers.id);
