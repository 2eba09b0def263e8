# Waits for the editor, drags Reduction down by a quarter of its range, and closes the host's window.

# By its number, as wmctrl cannot read this host's title.
trap 'wmctrl -l | while read -r window _; do wmctrl -i -c "$window"; done' EXIT

# A search fails if any window is destroyed while it walks the tree, even with --sync.
until editor=$(xdotool search --onlyvisible --name '^Sordino$' 2>/dev/null); do
    ((SECONDS < 60))
    sleep 0.2
done
xdotool sleep 3 mousemove --window "$editor" 108 200 sleep 1 mousedown 1 sleep 1
xdotool mousemove --window "$editor" 108 260 sleep 1 mouseup 1 sleep 1
