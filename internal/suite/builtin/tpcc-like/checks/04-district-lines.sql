-- condition 4: a district's o_ol_cnts add up to its order lines
SELECT w_id, d_id, ordered, lines
FROM (SELECT o_w_id AS w_id, o_d_id AS d_id, sum(o_ol_cnt) AS ordered FROM tpcc_orders GROUP BY 1, 2) o
FULL JOIN (SELECT ol_w_id AS w_id, ol_d_id AS d_id, count(*) AS lines FROM tpcc_order_line GROUP BY 1, 2) l
  USING (w_id, d_id)
WHERE ordered IS DISTINCT FROM lines;
