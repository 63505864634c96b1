// A broker that keeps every receipt. Usage: broker MESSAGES PERIOD
// Writes heap.pb.gz and heap.txt, of one moment, and cpu.pb.gz.
package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"strconv"
)

type Broker struct{ receipts [][]byte }

var scratch []byte

func receipt(i int) []byte { return make([]byte, 1024<<(i%2)) }

//go:noinline
func (b *Broker) Serve(i int) {
	scratch = make([]byte, 4096)
	b.receipts = append(b.receipts, receipt(i))
}

func create(name string) *os.File {
	file, err := os.Create(name)
	if err != nil {
		panic(err)
	}
	return file
}

func main() {
	messages, _ := strconv.Atoi(os.Args[1])
	runtime.MemProfileRate, _ = strconv.Atoi(os.Args[2])
	var broker Broker
	for i := 0; i < messages; i++ {
		broker.Serve(i)
	}
	runtime.GC()
	debug.SetGCPercent(-1)
	pprof.Lookup("heap").WriteTo(create("heap.pb.gz"), 0)
	pprof.Lookup("heap").WriteTo(create("heap.txt"), 1)
	pprof.StartCPUProfile(create("cpu.pb.gz"))
	pprof.StopCPUProfile()
	runtime.KeepAlive(&broker)
}
