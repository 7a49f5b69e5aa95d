export const SAMPLE_TEXT = `\
This pasta recipe makes a quick dinner for two. Roast the vegetables with garlic and olive oil. \
A pot of lentil soup feeds a family for very little. Sourdough needs a hot oven and a patient baker. \
Fry yesterday's rice with an egg and some spring onions. Ripe tomatoes want nothing more than salt.

The laptop will not start since the last update. Restart the router before you call support. \
A failing hard drive often clicks before it dies. Back up your files, and check now and then that you can really restore them. \
The screen froze, and the keyboard stopped responding. Never use one password for two sites.

An octopus can squeeze through any gap wider than its beak. Coral reefs shelter thousands of kinds of fish. \
Humpback whales sing to each other across great distances. In the deepest trenches, animals make their own light. \
Owls hunt at night by sound alone. Bees dance to tell the hive where the flowers are.

Index funds grow slowly, but the gains compound. Pay off the debt with the highest interest first. \
The central bank raised rates again. She asked for a raise, and got it. \
Put a little aside from every pay cheque, before you have the chance to spend it. Rents rose faster than wages last year.

Our train to Lisbon leaves at dawn. The ferry to the islands runs only in summer. \
Pack light, and bring shoes that you can walk in all day. The hotel lost our booking, so we slept on a bench at the station. \
Jupiter has dozens of moons. Light from the Sun takes eight minutes to reach us. \
The rover found traces of an ancient river on Mars. Nothing escapes from a black hole.

The goalkeeper saved a penalty in the last minute. He finished his first marathon in the rain. \
A short walk after lunch clears the head. Keep the bedroom cool and dark, and you will fall asleep sooner. \
The orchestra tuned up while the hall filled. She practised the same four bars on the piano until the neighbours knew them by heart. \
Water the seedlings early in the morning. Prune the roses before the buds open.`;
