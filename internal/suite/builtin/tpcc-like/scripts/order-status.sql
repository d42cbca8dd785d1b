\if :waits
  \think 2 s
\endif

\set w_id home_warehouse()
\set d_id random(1, 10)

BEGIN;
\if random(1, 100) <= 60
  \set name any_last_name()
  SELECT (array_agg(c_id ORDER BY c_first))[(count(*) + 1) / 2] AS c_id
  FROM tpcc_customer WHERE c_w_id = :w_id AND c_d_id = :d_id AND c_last = :'name' \gset
\else
  \set c_id any_customer()
\endif
SELECT o_id, o_entry_d, o_carrier_id FROM tpcc_orders WHERE o_w_id = :w_id AND o_d_id = :d_id AND o_c_id = :c_id
ORDER BY o_id DESC LIMIT 1 \gset

\startpipeline
SELECT c_balance, c_first, c_middle, c_last FROM tpcc_customer WHERE c_w_id = :w_id AND c_d_id = :d_id AND c_id = :c_id;
SELECT ol_i_id, ol_supply_w_id, ol_quantity, ol_amount, ol_delivery_d
FROM tpcc_order_line WHERE ol_w_id = :w_id AND ol_d_id = :d_id AND ol_o_id = :o_id;
COMMIT;
\endpipeline

\if :waits
  \set pause thinking_ms(10)
  \think :pause ms
\endif
