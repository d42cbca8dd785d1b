\if :waits
  \think 2 s
\endif

\set w_id home_warehouse()
\set carrier random(1, 10)

\startpipeline
BEGIN;
\for d_id 1, 10
  -- A delivery that waited for another's row goes on to the next one.
  WITH oldest AS (
    DELETE FROM tpcc_new_order WHERE no_w_id = :w_id AND no_d_id = :d_id AND no_o_id = (
      SELECT no_o_id FROM tpcc_new_order WHERE no_w_id = :w_id AND no_d_id = :d_id ORDER BY no_o_id LIMIT 1 FOR UPDATE)
    RETURNING no_o_id
  ), carried AS (
    UPDATE tpcc_orders SET o_carrier_id = :carrier
    WHERE o_w_id = :w_id AND o_d_id = :d_id AND o_id = (SELECT no_o_id FROM oldest) RETURNING o_c_id
  ), dated AS (
    UPDATE tpcc_order_line SET ol_delivery_d = now()
    WHERE ol_w_id = :w_id AND ol_d_id = :d_id AND ol_o_id = (SELECT no_o_id FROM oldest) RETURNING ol_amount
  )
  UPDATE tpcc_customer SET c_balance = c_balance + (SELECT sum(ol_amount) FROM dated), c_delivery_cnt = c_delivery_cnt + 1
  WHERE c_w_id = :w_id AND c_d_id = :d_id AND c_id = (SELECT o_c_id FROM carried);
\endfor
COMMIT;
\endpipeline

\if :waits
  \set pause thinking_ms(5)
  \think :pause ms
\endif
