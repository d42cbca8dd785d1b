-- condition 6: each order has o_ol_cnt lines
SELECT o_w_id, o_d_id, o_id, o_ol_cnt, lines
FROM tpcc_orders
LEFT JOIN (SELECT ol_w_id, ol_d_id, ol_o_id, count(*) AS lines FROM tpcc_order_line GROUP BY 1, 2, 3) l
  ON ol_w_id = o_w_id AND ol_d_id = o_d_id AND ol_o_id = o_id
WHERE o_ol_cnt IS DISTINCT FROM lines;
