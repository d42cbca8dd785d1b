\if :waits
  \think 2 s
\endif

\set w_id home_warehouse()
\set d_id CASE WHEN :waits THEN :client_id / :scale % 10 + 1 ELSE random(1, 10) END
\set threshold random(10, 20)

BEGIN;
SELECT d_next_o_id - 20 AS first, d_next_o_id - 1 AS last FROM tpcc_district WHERE d_w_id = :w_id AND d_id = :d_id \gset

\startpipeline
SELECT count(DISTINCT s_i_id) FROM tpcc_order_line JOIN tpcc_stock ON s_w_id = ol_w_id AND s_i_id = ol_i_id
WHERE ol_w_id = :w_id AND ol_d_id = :d_id AND ol_o_id BETWEEN :first AND :last AND s_quantity < :threshold;
COMMIT;
\endpipeline

\if :waits
  \set pause thinking_ms(5)
  \think :pause ms
\endif
