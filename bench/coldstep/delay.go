package main

import (
	"bytes"
	"net"
	"net/url"
	"time"
)

// slowed returns an address that leads to an endpoint, with each reply held back by a
// delay. Replies that are on their way do not wait for each other.
func slowed(endpoint string, delay time.Duration) (string, error) {
	address, err := url.Parse(endpoint)
	if err != nil {
		return "", err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	go func(host string) {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			if far, err := net.Dial("tcp", host); err == nil {
				go carry(far, near, 0)
				go carry(near, far, delay)
			}
		}
	}(address.Host)
	address.Host = listener.Addr().String()
	return address.String(), nil
}

func carry(to, from net.Conn, delay time.Duration) {
	type parcel struct {
		due  time.Time
		data []byte
	}
	parcels := make(chan parcel, 1<<16)
	go func() {
		defer to.Close()
		for p := range parcels {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.data) // The reader sees a closed connection.
		}
	}()
	defer close(parcels)
	for buffer := make([]byte, 1<<16); ; {
		n, err := from.Read(buffer)
		if parcels <- (parcel{time.Now().Add(delay), bytes.Clone(buffer[:n])}); err != nil {
			return
		}
	}
}
