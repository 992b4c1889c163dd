package store

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/hotpath/internal/sys/proc"
)

// The tests start their own ClickHouse, unless this has the HOST:PORT of one to use.
const addressVariable = "HOTPATH_TEST_CLICKHOUSE"

// With this set to a folder that has the Python package chdb-core, they start its engine instead.
const chdbVariable = "HOTPATH_TEST_CHDB"

const testPassword = `s3cret &'"+%`

const serverConfig = `<yandex>
	<logger><level>warning</level><log>%[1]s/log</log></logger>
	<listen_host>127.0.0.1</listen_host> <http_port>%[2]d</http_port> <tcp_port>%[3]d</tcp_port>
	<path>%[1]s/data/</path> <users_config>users.xml</users_config> <mark_cache_size>5368709120</mark_cache_size>
	<max_partition_size_to_drop>1</max_partition_size_to_drop> <timezone>Asia/Tokyo</timezone>
	<remote_servers><pair>
		<shard><replica><host>127.0.0.1</host><port>%[3]d</port><default_database>shard1</default_database></replica></shard>
		<shard><replica><host>127.0.0.1</host><port>%[3]d</port><default_database>shard2</default_database></replica></shard>
	</pair></remote_servers>
</yandex>`

const usersConfig = `<yandex>
	<profiles><default></default></profiles> <quotas><default></default></quotas>
	<users>
		<default><password></password><networks><ip>::/0</ip></networks><profile>default</profile><quota>default</quota></default>
		<watcher><password>s3cret &amp;'"+%</password><networks><ip>::/0</ip></networks><profile>default</profile><quota>default</quota></watcher>
	</users>
</yandex>`

//nolint:gochecknoglobals // one server for all tests
var server struct {
	once      sync.Once
	address   string
	err       error
	stop      func()
	databases atomic.Int64
}

func TestMain(m *testing.M) {
	if dir := os.Getenv(victimVariable); dir != "" {
		writeForEver(dir)
	}
	m.Run()
	if server.stop != nil {
		server.stop()
	}
}

func freePort() int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func startServer(program string) error {
	dir, err := os.MkdirTemp("", "hotpath-clickhouse-")
	if err != nil {
		return err
	}
	port := freePort()
	for name, content := range map[string]string{"config.xml": fmt.Sprintf(serverConfig, dir, port, freePort()), "users.xml": usersConfig} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	command := proc.Command(context.Background(), program, "--config-file="+filepath.Join(dir, "config.xml"))
	command.Dir = dir
	if packages := os.Getenv(chdbVariable); packages != "" {
		command = proc.Command(context.Background(), program, "testdata/chdb_server.py", fmt.Sprint(port), filepath.Join(dir, "data"))
		command.Env, command.Stderr = append(os.Environ(), "PYTHONPATH="+packages), os.Stderr
	}
	if err := command.Start(); err != nil {
		return err
	}
	server.address = fmt.Sprint("127.0.0.1:", port)
	server.stop = func() {
		_ = command.Process.Kill()
		_ = command.Wait()
		os.RemoveAll(dir)
	}
	for range 600 {
		if _, err = ask("SELECT 1"); err == nil {
			return nil
		}
		time.Sleep(100 * time.Millisecond)
	}
	log, _ := os.ReadFile(filepath.Join(dir, "log"))
	return fmt.Errorf("%w\n%s", err, log)
}

// newDatabase returns the name of one that does not exist yet.
func newDatabase(t testing.TB) string {
	program, missing := exec.LookPath("clickhouse-server")
	if missing != nil {
		program, missing = exec.LookPath("/usr/sbin/clickhouse-server")
	}
	if os.Getenv(chdbVariable) != "" {
		program, missing = "python3", nil
	}
	if missing != nil && os.Getenv(addressVariable) == "" && os.Getenv("HOTPATH_TEST_REQUIRE_CLICKHOUSE") == "" {
		t.Skip("clickhouse-server is not installed")
	}
	server.once.Do(func() {
		if server.address = os.Getenv(addressVariable); server.address == "" {
			if server.err = missing; missing == nil {
				server.err = startServer(program)
			}
		}
	})
	if server.err != nil {
		t.Fatal("ClickHouse did not start: ", server.err)
	}
	return fmt.Sprintf("test_%d_%d", os.Getpid(), server.databases.Add(1))
}

func needOwnServer(t *testing.T) {
	if os.Getenv(addressVariable) != "" || os.Getenv(chdbVariable) != "" {
		t.Skip("it needs the users and the cluster of the tests' own server")
	}
}

func locationOf(database string) string { return "clickhouse://" + server.address + "/" + database }

func ask(statement string) (string, error) {
	response, err := http.Post("http://"+server.address, "", strings.NewReader(statement))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%.200s: %s", statement, answer)
	}
	return strings.TrimSpace(string(answer)), err
}

func sql(t testing.TB, format string, args ...any) string {
	t.Helper()
	answer, err := ask(fmt.Sprintf(format, args...))
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

// inBothStores runs a test with a function that gives new locations of each kind.
func inBothStores(t *testing.T, test func(t *testing.T, newLocation func() string)) {
	t.Run("folder", func(t *testing.T) {
		test(t, func() string { return filepath.Join(t.TempDir(), "a störe") })
	})
	t.Run("clickhouse", func(t *testing.T) {
		if testing.Short() {
			t.Skip("the tests of delivery use the server")
		}
		newDatabase(t)
		test(t, func() string { return locationOf(newDatabase(t)) })
	})
}
