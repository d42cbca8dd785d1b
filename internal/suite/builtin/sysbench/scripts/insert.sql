\set table any_table()
\set k any_id()
\set c new_c()
\set pad new_pad()
INSERT INTO :"table" (k, c, pad) VALUES (:k, :'c', :'pad');
