// Package acceptance tests an installed diffrun as its users meet it. It has only tests, most of them the scripts in
// testdata, each of which runs in a fresh folder outside the checkout.
package acceptance
