package sched

// An alarmHeap orders tasks by their alarms.
type alarmHeap []*coroutine

func (h alarmHeap) Len() int           { return len(h) }
func (h alarmHeap) Less(i, j int) bool { return h[i].alarm < h[j].alarm }

func (h alarmHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].heapIndex = i
	h[j].heapIndex = j
}

func (h *alarmHeap) Push(x any) {
	task := x.(*coroutine)
	task.heapIndex = len(*h)
	*h = append(*h, task)
}

func (h *alarmHeap) Pop() any {
	last := len(*h) - 1
	task := (*h)[last]
	task.alarm = Never
	*h = (*h)[:last]
	return task
}
