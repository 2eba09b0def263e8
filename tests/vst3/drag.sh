# Waits for the editor, drags Reduction down by a quarter of its range, and closes the host's window.

trap 'xdotool key alt+F4' EXIT

editor=$(timeout 60 xdotool search --sync --onlyvisible --name '^Sordino$' | tail -n 1)
xdotool sleep 2 mousemove --window "$editor" 108 200 sleep 0.5 mousedown 1 sleep 0.5
xdotool mousemove --window "$editor" 108 260 sleep 0.5 mouseup 1 sleep 0.5
