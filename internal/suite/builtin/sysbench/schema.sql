\for n 1, :tables
CREATE TABLE sbtest:n (
  id serial,
  k integer NOT NULL DEFAULT 0,
  c char(120) NOT NULL DEFAULT '',
  pad char(60) NOT NULL DEFAULT ''
);
\endfor
