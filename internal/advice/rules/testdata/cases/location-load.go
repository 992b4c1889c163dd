package cases

import "time"

func Offset(zone string, seconds int) (int, error) {
	location, err := time.LoadLocation(zone)
	if err != nil {
		return 0, err
	}
	_, offset := time.Unix(int64(seconds), 0).In(location).Zone()
	return offset, nil
}
