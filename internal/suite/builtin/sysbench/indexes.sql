\for n 1, :tables
ALTER TABLE sbtest:n ADD PRIMARY KEY (id);
CREATE INDEX k_:n ON sbtest:n (k);
\endfor
