from faceviz.cli import main

main()
