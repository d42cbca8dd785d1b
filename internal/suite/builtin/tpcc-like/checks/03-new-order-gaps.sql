-- condition 3: a district's no_o_ids have no gap
SELECT no_w_id, no_d_id, min(no_o_id), max(no_o_id), count(*)
FROM tpcc_new_order
GROUP BY 1, 2
HAVING max(no_o_id) - min(no_o_id) + 1 <> count(*);
