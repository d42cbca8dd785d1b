-- condition 9: d_ytd is the sum of the district's h_amounts
SELECT d_w_id, d_id, d_ytd, paid
FROM tpcc_district
LEFT JOIN (SELECT h_w_id, h_d_id, sum(h_amount) AS paid FROM tpcc_history GROUP BY 1, 2) h
  ON h_w_id = d_w_id AND h_d_id = d_id
WHERE d_ytd IS DISTINCT FROM paid;
