-- condition 5: an order has no carrier exactly when it has a new_order row
SELECT o_w_id, o_d_id, o_id, o_carrier_id, no_o_id
FROM tpcc_orders
FULL JOIN tpcc_new_order ON no_w_id = o_w_id AND no_d_id = o_d_id AND no_o_id = o_id
WHERE o_id IS NULL OR (o_carrier_id IS NULL) = (no_o_id IS NULL);
