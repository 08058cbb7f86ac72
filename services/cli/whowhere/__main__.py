from whowhere.cli import main

main(prog_name="whowhere")
