-- condition 12: c_balance + c_ytd_payment is the customer's delivered line amounts
SELECT c_w_id, c_d_id, c_id, c_balance, c_ytd_payment, delivered
FROM tpcc_customer
LEFT JOIN (
  SELECT o_w_id, o_d_id, o_c_id, sum(ol_amount) AS delivered
  FROM tpcc_orders JOIN tpcc_order_line ON ol_w_id = o_w_id AND ol_d_id = o_d_id AND ol_o_id = o_id
  WHERE ol_delivery_d IS NOT NULL
  GROUP BY 1, 2, 3
) o ON o_w_id = c_w_id AND o_d_id = c_d_id AND o_c_id = c_id
WHERE c_balance + c_ytd_payment <> coalesce(delivered, 0);
