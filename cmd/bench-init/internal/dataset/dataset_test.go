package dataset

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func encode(t *testing.T, slice Slice, format Format) string {
	t.Helper()
	data, err := io.ReadAll(iotest.OneByteReader(NewReader(slice, format, func(int64) {})))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAccountIDsPassTwoToThe31(t *testing.T) {
	accounts := AtScale(21475).Accounts
	if accounts.Rows != 2_147_500_000 || !strings.HasPrefix(accounts.Columns, "aid bigint") {
		t.Fatalf("got %d rows of (%s)", accounts.Rows, accounts.Columns)
	}
	slice := Slice{Table: &accounts, First: 1<<31 - 1, Last: 1 << 31}
	if got, want := encode(t, slice, Text), "2147483647\t21475\t0\t\n2147483648\t21475\t0\t\n"; got != want {
		t.Errorf("text: got %q, want %q", got, want)
	}
	slice.First = slice.Last
	const row = "\x00\x04" + "\x00\x00\x00\x08\x00\x00\x00\x00\x80\x00\x00\x00" +
		"\x00\x00\x00\x04\x00\x00\x53\xe3" + "\x00\x00\x00\x04\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	if got, want := encode(t, slice, Binary), binaryHeader+row+binaryTrailer; got != want {
		t.Errorf("binary: got %q, want %q", got, want)
	}
}

func TestAccountIDsWidenAtScale20000(t *testing.T) {
	for scale, want := range map[int]string{19999: "aid int", 20000: "aid bigint"} {
		tables := AtScale(scale)
		if !strings.Contains(tables.Accounts.Columns, want) || !strings.Contains(tables.History.Columns, want) {
			t.Errorf("scale %d: want %s in (%s) and (%s)", scale, want, tables.Accounts.Columns, tables.History.Columns)
		}
	}
}

func TestRangesCoverEveryRowOnce(t *testing.T) {
	accounts := AtScale(1).Accounts
	for _, n := range []int{1, 3, 7, 1000, 60_000, 100_000} {
		next := int64(1)
		for i := range n {
			part := accounts.Range(i, n)
			if part.Last < part.First {
				continue
			}
			if part.First != next {
				t.Fatalf("part %d of %d starts at %d, want %d", i, n, part.First, next)
			}
			next = part.Last + 1
		}
		if next != accounts.Rows+1 {
			t.Errorf("%d parts end at %d", n, next-1)
		}
	}
}

// The remainders are PostgreSQL's, from satisfies_hash_partition on a bigint key.
func TestPartitionHash(t *testing.T) {
	for id, want := range map[int64]uint64{1: 37, 100000: 951, 2147483647: 832, 2147483648: 26, 4294967297: 906, 21474836400000: 292} {
		if got := partitionHash(id) % 1009; got != want {
			t.Errorf("id %d: got remainder %d, want %d", id, got, want)
		}
	}
}

func TestMemoryIsConstant(t *testing.T) {
	for _, format := range []Format{Text, Binary} {
		accounts := AtScale(MaxScale).Accounts
		reader := NewReader(accounts.All(), format, func(int64) {})
		buffer := make([]byte, 1<<20)
		read := func() {
			if _, err := io.ReadFull(reader, buffer); err != nil {
				t.Fatal(err)
			}
		}
		if allocations := testing.AllocsPerRun(5, read); allocations != 0 {
			t.Errorf("format %d: %v allocations for each megabyte", format, allocations)
		}
	}
}
