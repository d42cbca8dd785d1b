ALTER TABLE library.readers ADD PRIMARY KEY (id);
CREATE UNIQUE INDEX ON "Loan Lines" ("Reader Id", line);
