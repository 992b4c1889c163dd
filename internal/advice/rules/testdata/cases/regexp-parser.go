package cases

import "regexp"

var (
	identRe  = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]*$`)
	setting  = regexp.MustCompile(`^(\w+)=?[^\w=]*$`)
	percent  = regexp.MustCompile(`^[Aa]{1,2}[,%]`)
	greedy   = regexp.MustCompile(`^[ab]*a$`)
	anywhere = regexp.MustCompile(`a+b`)
)

func Tests(s string) [3]bool {
	return [3]bool{identRe.MatchString(s), setting.MatchString(s), percent.MatchString(s)}
}

func MissGoesBack(s string) bool { return greedy.MatchString(s) }

func MissAnywhere(s string) bool { return anywhere.MatchString(s) }

func MissGroups(s string) []string { return setting.FindStringSubmatch(s) }
