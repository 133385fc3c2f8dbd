// Package naive holds the one location by which packages datetime and worker know a time with no zone.
package naive

import "time"

// Location is compared by its address. Its offset is zero.
var Location = time.FixedZone("naive", 0)
