from pricelake.cli import main

main()
