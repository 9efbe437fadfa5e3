// Package project tests the installed oriel command on the projects that it creates.
package project
