from precog.cli.main import main

main()
