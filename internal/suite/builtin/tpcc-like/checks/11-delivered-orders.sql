-- condition 11: a district has 2,100 more orders than new_order rows, and one more for each delivery
SELECT o_w_id, o_d_id, orders, new_orders, deliveries
FROM (SELECT o_w_id, o_d_id, count(*) AS orders FROM tpcc_orders GROUP BY 1, 2) o
LEFT JOIN (SELECT no_w_id, no_d_id, count(*) AS new_orders FROM tpcc_new_order GROUP BY 1, 2) n
  ON no_w_id = o_w_id AND no_d_id = o_d_id
LEFT JOIN (SELECT c_w_id, c_d_id, sum(c_delivery_cnt) AS deliveries FROM tpcc_customer GROUP BY 1, 2) c
  ON c_w_id = o_w_id AND c_d_id = o_d_id
WHERE orders - coalesce(new_orders, 0) IS DISTINCT FROM 2100 + deliveries;
