//go:build before_1_37

package main

type updatePolicy struct{}

func (updatePolicy) AllowCreateOnUpdate() bool { return false }

func (updatePolicy) AllowUnconditionalUpdate() bool { return true }
