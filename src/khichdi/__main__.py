from khichdi.bot.cli import main

main()
