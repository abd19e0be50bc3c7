from rummysim.cli.main import main

main()
