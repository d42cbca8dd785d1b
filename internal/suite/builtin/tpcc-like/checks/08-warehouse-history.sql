-- condition 8: w_ytd is the sum of the warehouse's h_amounts
SELECT w_id, w_ytd, paid
FROM tpcc_warehouse
LEFT JOIN (SELECT h_w_id, sum(h_amount) AS paid FROM tpcc_history GROUP BY 1) h ON h_w_id = w_id
WHERE w_ytd IS DISTINCT FROM paid;
