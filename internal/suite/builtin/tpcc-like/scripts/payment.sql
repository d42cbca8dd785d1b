\if :waits
  \think 3 s
\endif

\set w_id home_warehouse()
\set d_id random(1, 10)
\set remote :scale > 1 AND random(1, 100) <= 15
\set c_w_id CASE WHEN :remote THEN other_warehouse(:w_id) ELSE :w_id END
\set c_d_id CASE WHEN :remote THEN random(1, 10) ELSE :d_id END
\set amount random(100, 500000) / 100.0

BEGIN;
\if random(1, 100) <= 60
  \set name any_last_name()
  SELECT (array_agg(c_id ORDER BY c_first))[(count(*) + 1) / 2] AS c_id
  FROM tpcc_customer WHERE c_w_id = :c_w_id AND c_d_id = :c_d_id AND c_last = :'name' \gset
\else
  \set c_id any_customer()
\endif
\set note :c_id || ' ' || :c_d_id || ' ' || :c_w_id || ' ' || :d_id || ' ' || :w_id || ' ' || :amount || ' '

\startpipeline
UPDATE tpcc_warehouse SET w_ytd = w_ytd + :amount WHERE w_id = :w_id
RETURNING w_name, w_street_1, w_street_2, w_city, w_state, w_zip;
UPDATE tpcc_district SET d_ytd = d_ytd + :amount WHERE d_w_id = :w_id AND d_id = :d_id
RETURNING d_name, d_street_1, d_street_2, d_city, d_state, d_zip;
UPDATE tpcc_customer SET c_balance = c_balance - :amount, c_ytd_payment = c_ytd_payment + :amount,
  c_payment_cnt = c_payment_cnt + 1, c_data = CASE WHEN c_credit = 'BC' THEN left(:'note' || c_data, 500) ELSE c_data END
WHERE c_w_id = :c_w_id AND c_d_id = :c_d_id AND c_id = :c_id
RETURNING c_first, c_middle, c_last, c_street_1, c_street_2, c_city, c_state, c_zip, c_phone, c_since,
  c_credit, c_credit_lim, c_discount, c_balance, CASE WHEN c_credit = 'BC' THEN left(c_data, 200) END;
INSERT INTO tpcc_history (h_c_w_id, h_c_d_id, h_c_id, h_w_id, h_d_id, h_date, h_amount, h_data)
SELECT :c_w_id::int, :c_d_id::int, :c_id::int, w_id, d_id, now(), :amount::numeric, w_name || '    ' || d_name
FROM tpcc_warehouse, tpcc_district WHERE w_id = :w_id AND d_w_id = w_id AND d_id = :d_id;
COMMIT;
\endpipeline

\if :waits
  \set pause thinking_ms(12)
  \think :pause ms
\endif
