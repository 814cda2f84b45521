//go:build !before_1_37

package main

import "context"

type updatePolicy struct{}

func (updatePolicy) AllowCreateOnUpdate(context.Context) bool { return false }

func (updatePolicy) AllowUnconditionalUpdate(context.Context) bool { return true }
