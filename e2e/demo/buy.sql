\set customer random(1, 10000)
\set region random(0, 6)
\set total random(1, 90)
BEGIN;
INSERT INTO orders (region, customer, total) VALUES (:region, :customer, :total);
UPDATE customers SET spent = spent + :total WHERE id = :customer;
COMMIT;
