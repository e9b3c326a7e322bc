from larc.app.cli import main

raise SystemExit(main())
