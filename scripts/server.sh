# shellcheck shell=bash
# What scripts/kafka and scripts/postgres share. Each sets `stop_signal` and `crash_signal`, defines
# these functions, and calls `manage NAME "$@"`:
#   install_server   gets what is missing
#   create_server    fills a new `folder`, with the line to print in the file `address`
#   launch_server    calls `detach`
#   is_serving
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

declare stop_signal crash_signal

fail() { echo "$*" >&2 && exit 1; }

new_password() { od -An -N12 -tx1 /dev/urandom | tr -d ' '; }

# free_ports COUNT [FIRST_CHOICE] prints ports below the range that the kernel gives to clients, so
# that none is taken while its server restarts.
free_ports() {
  python3 - "$@" <<'PYTHON'
import contextlib, random, socket, sys

count, *choices = map(int, sys.argv[1:])
free = []
for port in choices + random.sample(range(10000, 32000), 50):
    with socket.socket() as probe, contextlib.suppress(OSError):
        probe.bind(("127.0.0.1", port))
        free.append(port)
print(*free[:count])
PYTHON
}

# detach COMMAND... runs the server so that it outlives its caller, and holds none of its files.
detach() {
  : >"$folder/log"
  (cd / && exec setsid "$@") </dev/null >>"$folder/log" 2>&1 {lock}<&- &
  echo $! >"$folder/pid"
}

# A process id may have been reused, so the command must name the folder too.
is_running() {
  [[ -f $folder/pid ]] && grep -qsF "$folder/" "/proc/$(<"$folder/pid")/cmdline"
}

start_server() {
  if ! is_running; then
    install_server
    if [[ ! -f $folder/address ]]; then
      touch "$folder/pid"
      rm -rf "$folder/data"
      create_server
    fi
    launch_server
  fi
  local deadline=$((SECONDS + 120))
  until is_running && is_serving; do
    sleep 0.1
    if ! kill -0 "$(<"$folder/pid")" 2>/dev/null || ((SECONDS > deadline)); then
      end_server KILL
      fail "$(tail -n 20 "$folder/log")"$'\n'"The server did not start; see $folder/log"
    fi
  done
  cat "$folder/address"
}

# end_server SIGNAL waits for the server to end, and kills it if that takes too long.
end_server() {
  local deadline=$((SECONDS + 30))
  if is_running; then kill -s "$1" "$(<"$folder/pid")"; fi
  while is_running; do
    ((SECONDS < deadline)) || kill -s KILL "$(<"$folder/pid")"
    sleep 0.05
  done
}

manage() {
  local name=$1 action=${2:-} usage="usage: scripts/$1 COMMAND [FOLDER]
  start    starts the server unless it is running, and prints its address
  stop     stops it; the next start has the same data and address
  crash    ends it with no orderly shutdown
  restart  stops it and starts it
  remove   ends it and deletes its folder
Each FOLDER holds a server of its own."
  case $action in
    start | stop | crash | restart | remove) ;;
    -h | --help) echo "$usage" && exit 0 ;;
    *) echo "$usage" >&2 && exit 2 ;;
  esac

  folder=$(realpath -m "${3:-${TMPDIR:-/tmp}/headrace-$name-$EUID}")
  [[ -d $folder || $action == *start ]] || return 0
  [[ -d $folder ]] || mkdir -p "$folder"
  [[ -O $folder ]] || fail "$folder belongs to another user"
  exec {lock}<"$folder"
  flock "$lock"
  [[ -f $folder/pid || -z $(ls -A "$folder") ]] || fail "$folder is not empty, and holds no server"
  umask 077
  case $action in
    start) start_server ;;
    stop) end_server "$stop_signal" ;;
    crash) end_server "$crash_signal" ;;
    restart) end_server "$stop_signal" && start_server ;;
    remove) end_server "$crash_signal" && rm -rf "$folder" ;;
  esac
}
