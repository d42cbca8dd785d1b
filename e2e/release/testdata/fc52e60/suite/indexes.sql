ALTER TABLE customers ADD PRIMARY KEY (id);
CREATE INDEX ON orders (customer);
