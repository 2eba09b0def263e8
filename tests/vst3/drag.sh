# Waits for the editor, drags Reduction down by a quarter of its range, and closes the host's window.

# One press may be lost. The click, on an empty spot, gives the window the focus.
close() {
    for _ in $(seq 20); do
        xdotool mousemove --window "$editor" 108 28 click 1 sleep 0.2 key alt+F4 sleep 0.5 || break
        xdotool search --onlyvisible --name '^Sordino$' >/dev/null || break
    done
}
trap close EXIT

editor=$(timeout 60 xdotool search --sync --onlyvisible --name '^Sordino$' | tail -n 1)
xdotool sleep 2 mousemove --window "$editor" 108 200 sleep 0.5 mousedown 1 sleep 0.5
xdotool mousemove --window "$editor" 108 260 sleep 0.5 mouseup 1 sleep 0.5
