-- The shop of the demo and of the manual's examples. Its one index on orders
-- begins with the region, so only PostgreSQL 18 and later can use it to find a
-- customer's orders.
CREATE TABLE customers (id int PRIMARY KEY, name text NOT NULL, spent int NOT NULL DEFAULT 0);
CREATE TABLE orders (id bigserial PRIMARY KEY, region int NOT NULL, customer int NOT NULL, total int NOT NULL);

INSERT INTO customers SELECT id, 'customer ' || id FROM generate_series(1, 10000) id;
INSERT INTO orders (region, customer, total)
SELECT n % 7, 1 + n * 7919 % 10000, 1 + n % 90 FROM generate_series(1, 50000) n;

CREATE INDEX orders_region_customer ON orders (region, customer);
VACUUM ANALYZE;
