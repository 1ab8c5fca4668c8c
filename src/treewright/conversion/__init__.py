"""Between phrase trees and dependency trees."""
