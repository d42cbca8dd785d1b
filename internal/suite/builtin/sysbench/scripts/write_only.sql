BEGIN;

\set table any_table()
\set id any_id()
UPDATE :"table" SET k=k+1 WHERE id=:id;

\set table any_table()
\set id any_id()
\set c new_c()
UPDATE :"table" SET c=:'c' WHERE id=:id;

\set table any_table()
\set id any_id()
DELETE FROM :"table" WHERE id=:id;
\set k any_id()
\set c new_c()
\set pad new_pad()
INSERT INTO :"table" (id, k, c, pad) VALUES (:id, :k, :'c', :'pad');

COMMIT;
