package suites

import (
	"testing"
)

// One test has it all, since the load is most of the cost.
func TestTPCC(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	tool(t, db, "bench-init --suite tpcc-like -s 2 -j 2 --unlogged-tables").MustRun()
	want(t, db, `select (select count(*) from tpcc_item), (select count(*) from tpcc_stock), (select count(*) from tpcc_new_order),
		(select count(distinct (o_w_id, o_d_id, o_c_id)) from tpcc_orders), (select round(avg(o_ol_cnt)) from tpcc_orders),
		(select count(distinct (c_w_id, c_d_id, c_last)) from tpcc_customer), (select min(c_last) from tpcc_customer where c_id = 372),
		(select round(avg((i_data like '%ORIGINAL%')::int), 2) from tpcc_item)`, "100000|200000|18000|60000|10|20000|PRICALLYOUGHT|0.10")

	// Each run has a seed of its own, and --check comes once, for them all.
	for _, options := range []string{"-M simple --random-seed 1", "-M extended --random-seed 2", "-M prepared --random-seed 3",
		"-M prepared --random-seed 4 --set default_transaction_isolation=serializable --check"} {
		tool(t, db, "bench-run --suite tpcc-like -c 4 -t 60 "+options).MustRun().
			WantStderr("scaling factor: 2", "processed: 240/240", "new orders a minute = ").
			WantStdout("new-order", "payment", "order-status", "delivery", "stock-level")
	}
	want(t, db, `select (sum(ol_quantity), count(*), count(*) filter (where ol_supply_w_id <> ol_w_id)) =
			(select sum(s_ytd), sum(s_order_cnt), sum(s_remote_cnt) from tpcc_stock),
			bool_or(ol_supply_w_id <> ol_w_id), bool_and(ol_amount = ol_quantity * i_price)
		from tpcc_order_line join tpcc_item on i_id = ol_i_id where ol_o_id > 3000`, "t|t|t")
	want(t, db, "select min(s_quantity), max(s_quantity) from tpcc_stock", "10|100")
	want(t, db, "select avg((h_c_w_id <> h_w_id)::int) between 0.07 and 0.25 from tpcc_history where h_data like '%    %'", "t")

	// Every condition can fail.
	db.Exec(`update tpcc_customer set c_balance = c_balance + 0.01 where (c_w_id, c_d_id, c_id) = (2, 3, 4);
		update tpcc_district set d_ytd = 0, d_next_o_id = 9999 where (d_w_id, d_id) = (1, 1);
		update tpcc_warehouse set w_ytd = 1 where w_id = 2;
		delete from tpcc_new_order where (no_w_id, no_d_id, no_o_id) = (1, 2, 2900);
		update tpcc_orders set o_ol_cnt = 99, o_carrier_id = null where (o_w_id, o_d_id, o_id) = (1, 3, 1)`)
	tool(t, db, "bench-run --suite tpcc-like -t 1 --check").Run().WantStatus(3).WantStderr(
		"condition 1:", "condition 2:", "condition 3:", "condition 4:", "condition 5:", "condition 6:", "condition 7:", "condition 8:",
		"condition 9:", "condition 10:", "condition 11:", "condition 12:", "is broken by 1 row: c_w_id=2 c_d_id=3 c_id=4 ")
}
