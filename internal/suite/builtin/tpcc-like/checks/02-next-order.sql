-- condition 2: d_next_o_id - 1 is the district's greatest o_id, and its greatest no_o_id if there is one
SELECT d_w_id, d_id, d_next_o_id, last_order, last_new_order
FROM tpcc_district
LEFT JOIN (SELECT o_w_id, o_d_id, max(o_id) AS last_order FROM tpcc_orders GROUP BY 1, 2) o
  ON o_w_id = d_w_id AND o_d_id = d_id
LEFT JOIN (SELECT no_w_id, no_d_id, max(no_o_id) AS last_new_order FROM tpcc_new_order GROUP BY 1, 2) n
  ON no_w_id = d_w_id AND no_d_id = d_id
WHERE d_next_o_id - 1 IS DISTINCT FROM last_order OR d_next_o_id - 1 <> last_new_order;
