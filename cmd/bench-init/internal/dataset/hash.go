package dataset

import "math/bits"

// partitionHash returns the number that PostgreSQL divides by the modulus to
// place a positive int or bigint key: Bob Jenkins's lookup3, with PostgreSQL's
// constants. It is part of the on-disk format and so cannot change. The server
// still checks every row that is copied into a partition.
func partitionHash(id int64) uint64 {
	// The state after mixing in the seed that all hash partitioning uses.
	a, b, c := uint32(0xe933553e), uint32(0xc5da07a8), uint32(0xfdfd95ed)
	a += uint32(id) ^ uint32(id>>32)
	c = (c ^ b) - bits.RotateLeft32(b, 14)
	a = (a ^ c) - bits.RotateLeft32(c, 11)
	b = (b ^ a) - bits.RotateLeft32(a, 25)
	c = (c ^ b) - bits.RotateLeft32(b, 16)
	a = (a ^ c) - bits.RotateLeft32(c, 4)
	b = (b ^ a) - bits.RotateLeft32(a, 14)
	c = (c ^ b) - bits.RotateLeft32(b, 24)
	return (uint64(b)<<32 | uint64(c)) + 0x49a0f4dd15e5a8e3
}
