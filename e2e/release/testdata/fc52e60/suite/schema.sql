DROP TYPE IF EXISTS tier;
CREATE TYPE tier AS ENUM ('plain', 'gold');
CREATE TABLE customers (id int, email text NOT NULL, tier tier NOT NULL DEFAULT 'plain', spent int NOT NULL);
CREATE TABLE orders (id serial, customer int NOT NULL, amount int NOT NULL, item text);
CREATE VIEW big_spenders AS SELECT id FROM customers WHERE spent > 20;
