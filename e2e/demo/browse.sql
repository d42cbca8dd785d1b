\set customer random(1, 10000)
SELECT count(*), sum(total) FROM orders WHERE customer = :customer;
