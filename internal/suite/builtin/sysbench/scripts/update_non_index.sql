\set table any_table()
\set id any_id()
\set c new_c()
UPDATE :"table" SET c=:'c' WHERE id=:id;
