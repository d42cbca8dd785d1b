-- condition 1: w_ytd is the sum of its districts' d_ytd
SELECT w_id, w_ytd, districts
FROM tpcc_warehouse
LEFT JOIN (SELECT d_w_id, sum(d_ytd) AS districts FROM tpcc_district GROUP BY 1) d ON d_w_id = w_id
WHERE w_ytd IS DISTINCT FROM districts;
