\dataset towns ../data/towns.csv
\pick towns
\set reader random(1, half(6 * :scale))
\startpipeline
INSERT INTO visits VALUES (:reader, :'town');
\endpipeline
