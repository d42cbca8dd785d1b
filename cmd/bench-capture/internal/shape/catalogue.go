package shape

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/traffic"
)

// These bound the memory, and so the data files.
const (
	maxSampleBytes = 24 << 20
	maxShapeBytes  = 32 << 20
)

// A Shape is the transactions that have the same statements, however often each repeats.
type Shape struct {
	traffic.Amount
	Under   traffic.SettingSet // what any of its sessions had set
	key     string
	blocks  []block // of the first that was seen
	sample  []observation
	ordinal int64
}

// Sampled returns how many of its transactions are in its data.
func (s *Shape) Sampled() int { return len(s.sample) }

// A Catalogue sorts transactions into shapes.
type Catalogue struct {
	Rare traffic.Amount // of the shapes that were dropped

	shapes                  map[string]*Shape
	sampleSize              int
	random                  *rand.Rand
	added                   int64
	sampleBytes, shapeBytes int
}

// NewCatalogue returns one that keeps at most so many transactions of a shape.
// The same log always gives the same sample.
func NewCatalogue(sampleSize int) *Catalogue {
	return &Catalogue{shapes: map[string]*Shape{}, sampleSize: sampleSize, random: rand.New(rand.NewPCG(1, 1))}
}

// Add adds a transaction.
func (c *Catalogue) Add(t *traffic.Transaction) {
	blocks, turns := fold(t.SQL)
	key := keyOf(blocks)
	s := c.shapes[key]
	if c.added++; s == nil {
		s = &Shape{key: key, ordinal: c.added}
		for _, b := range blocks {
			s.blocks = append(s.blocks, slices.Clone(b))
		}
		c.shapes[key], c.shapeBytes = s, c.shapeBytes+s.bytes()
	}
	s.Add(t.Amount)
	s.Under |= t.Under
	// Each transaction has the same chance of being in the sample, so hot keys stay as hot.
	if len(s.sample) < c.sampleSize {
		s.sample = append(s.sample, "")
		c.replace(&s.sample[len(s.sample)-1], observe(t, blocks, turns))
	} else if place := c.random.Int64N(s.Transactions); place < int64(len(s.sample)) {
		c.replace(&s.sample[place], observe(t, blocks, turns))
	}
	for c.sampleBytes > maxSampleBytes && c.sampleSize > 1 {
		c.thin()
	}
	for (c.shapeBytes > maxShapeBytes || c.sampleBytes > maxSampleBytes) && len(c.shapes) > 1 {
		c.Commonest(len(c.shapes) / 2)
	}
}

// bytes estimates the memory of the shape's statements.
func (s *Shape) bytes() (n int) {
	const perStatement, perSlot = 700, 400
	for _, b := range s.blocks {
		for _, statement := range b {
			n += perStatement + perSlot*len(statement.Slots)
			for _, value := range statement.Values {
				n += 2 * len(value)
			}
		}
	}
	return n + 4*len(s.key)
}

func (c *Catalogue) replace(place *observation, with observation) {
	c.sampleBytes += len(with) - len(*place)
	*place = with
}

// thin lowers the size of the samples by a quarter of the greatest.
func (c *Catalogue) thin() {
	all, greatest := c.ranked(), 0
	for _, s := range all {
		greatest = max(greatest, len(s.sample))
	}
	c.sampleSize = max(greatest*3/4, 1)
	for _, s := range all {
		for len(s.sample) > c.sampleSize {
			place, last := c.random.IntN(len(s.sample)), len(s.sample)-1
			s.sample[place], s.sample[last] = s.sample[last], s.sample[place]
			c.replace(&s.sample[last], "")
			s.sample = s.sample[:last]
		}
	}
}

func (c *Catalogue) ranked() []*Shape {
	return slices.SortedFunc(maps.Values(c.shapes), func(a, b *Shape) int {
		return cmp.Or(cmp.Compare(b.Transactions, a.Transactions), cmp.Compare(b.Millis, a.Millis), cmp.Compare(a.ordinal, b.ordinal))
	})
}

// Commonest drops all but so many shapes, and returns those, the commonest first.
func (c *Catalogue) Commonest(n int) []*Shape {
	all := c.ranked()
	n = min(n, len(all))
	for _, s := range all[n:] {
		c.Rare.Add(s.Amount)
		c.drop(s)
	}
	return all[:n]
}

// DropOneOffs drops the shapes that were seen once, if together they have at most
// 1% of the statements. They are a client's start-up or somebody's repair, which a
// replay would repeat at random. If there are more, they are part of the workload.
func (c *Catalogue) DropOneOffs() (dropped traffic.Amount) {
	var all traffic.Amount
	var once []*Shape
	for _, s := range c.ranked() {
		if all.Add(s.Amount); s.Transactions == 1 {
			once = append(once, s)
			dropped.Add(s.Amount)
		}
	}
	if 100*dropped.Statements > all.Statements {
		return traffic.Amount{}
	}
	for _, s := range once {
		c.drop(s)
	}
	return dropped
}

func (c *Catalogue) drop(s *Shape) {
	c.shapeBytes -= s.bytes()
	for i := range s.sample {
		c.replace(&s.sample[i], "")
	}
	delete(c.shapes, s.key)
}
