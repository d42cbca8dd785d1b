\if :waits
  \think 18 s
\endif

\set w_id home_warehouse()
\set d_id random(1, 10)
\set c_id any_customer()
\set lines random(5, 15)
\set mistyped random(1, 100) = 1

-- The lines go to the server as three arrays.
\set items '{'
\set suppliers '{'
\set quantities '{'
\set all_local 1
\for n 1, :lines
  \set supplier CASE WHEN random(1, 100) = 1 THEN other_warehouse(:w_id) ELSE :w_id END
  \set all_local CASE WHEN :supplier = :w_id THEN :all_local ELSE 0 END
  \set next CASE WHEN :n < :lines THEN ',' ELSE '}' END
  \set items :items || CASE WHEN :mistyped AND :n = :lines THEN 100001 ELSE any_item() END || :next
  \set suppliers :suppliers || :supplier || :next
  \set quantities :quantities || random(1, 10) || :next
\endfor

\startpipeline
BEGIN;
SELECT w_tax, c_discount, c_last, c_credit FROM tpcc_warehouse, tpcc_customer
WHERE w_id = :w_id AND c_w_id = w_id AND c_d_id = :d_id AND c_id = :c_id;
\endpipeline

UPDATE tpcc_district SET d_next_o_id = d_next_o_id + 1 WHERE d_w_id = :w_id AND d_id = :d_id
RETURNING d_tax, d_next_o_id - 1 AS o_id \gset

\startpipeline
INSERT INTO tpcc_orders (o_w_id, o_d_id, o_id, o_c_id, o_entry_d, o_ol_cnt, o_all_local)
VALUES (:w_id, :d_id, :o_id, :c_id, now(), :lines, :all_local);
INSERT INTO tpcc_new_order (no_w_id, no_d_id, no_o_id) VALUES (:w_id, :d_id, :o_id);

-- Locking the stock in item order keeps two orders from deadlocking.
SELECT i_price, i_name, i_data, s_quantity, s_data
FROM unnest(:'items'::int[], :'suppliers'::int[]) AS line (item, supplier)
JOIN tpcc_item ON i_id = item
JOIN tpcc_stock ON s_w_id = supplier AND s_i_id = item
ORDER BY item, supplier FOR UPDATE OF tpcc_stock;

-- An item may be on several lines. Adding 91 whenever under 10 would be left is counting modulo 91.
UPDATE tpcc_stock SET s_quantity = 10 + (s_quantity - 10 - total + 182) % 91,
  s_ytd = s_ytd + total, s_order_cnt = s_order_cnt + times,
  s_remote_cnt = s_remote_cnt + CASE WHEN supplier = :w_id THEN 0 ELSE times END
FROM (SELECT item, supplier, sum(quantity) AS total, count(*) AS times
      FROM unnest(:'items'::int[], :'suppliers'::int[], :'quantities'::int[]) AS line (item, supplier, quantity)
      GROUP BY item, supplier) AS taken
WHERE s_w_id = supplier AND s_i_id = item;

INSERT INTO tpcc_order_line (ol_w_id, ol_d_id, ol_o_id, ol_number, ol_i_id, ol_supply_w_id, ol_quantity, ol_amount, ol_dist_info)
SELECT :w_id::int, :d_id::int, :o_id::int, number, item, supplier, quantity, quantity * i_price,
  (ARRAY[s_dist_01, s_dist_02, s_dist_03, s_dist_04, s_dist_05, s_dist_06, s_dist_07, s_dist_08, s_dist_09, s_dist_10])[(:d_id)]
FROM unnest(:'items'::int[], :'suppliers'::int[], :'quantities'::int[]) WITH ORDINALITY AS line (item, supplier, quantity, number)
JOIN tpcc_item ON i_id = item
JOIN tpcc_stock ON s_w_id = supplier AND s_i_id = item;

\if :mistyped
  ROLLBACK;
\else
  COMMIT;
\endif
\endpipeline

\if :waits
  \set pause thinking_ms(12)
  \think :pause ms
\endif
